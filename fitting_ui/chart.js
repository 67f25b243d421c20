// Draws a Plotly figure in place, keeps its zoom, and reports zooms, clicks and drags in the axes' own coordinates.

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "autosize",
  modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
  toImageButtonOptions: { filename: "fitboard", scale: 2 },
};
const LEAST_DRAG = 5; // In pixels. A shorter one is a click.
const SVG = "http://www.w3.org/2000/svg";

function loadPlotly(address) {
  window.plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      window.plotlyLoaded = null;
      reject(new Error("The chart library did not load. Reload the page."));
    };
    document.head.append(script);
  });
  return window.plotlyLoaded;
}

function mount(parent) {
  const plot = parent.appendChild(Object.assign(document.createElement("div"), { className: "chart" }));
  // Plotly follows only the window's size, and the sidebar changes ours too.
  const observer = new ResizeObserver(() => {
    if (!plot.isConnected) {
      observer.disconnect();
      window.Plotly?.purge(plot);
    } else if (plot.layout && plot.offsetWidth) {
      window.Plotly.Plots.resize(plot);
    }
  });
  observer.observe(plot);
  plot.addEventListener("pointerdown", (event) => startGesture(plot, event));
  return plot;
}

// A zoom is kept outside the chart, so that it outlasts a change of page. It holds while the figure's `meta` is the same.
const zooms = (window.chartZooms ??= new Map());

function keepZoom(plot) {
  const axes = Object.entries(plot._fullLayout).filter(([name, axis]) => /^[xy]axis\d*$/.test(name) && !axis.autorange);
  const ranges = Object.fromEntries(axes.map(([name, axis]) => [name, [...axis.range]]));
  zooms.set(plot.given.key, { meta: plot.layout.meta, ranges });
  const span = ranges.xaxis?.map((end) => plot._fullLayout.xaxis.r2l(end)) ?? null;
  if (plot.given.reports_zoom && String(span) !== String(plot.span ?? null)) plot.report("zoom", { span });
  plot.span = span;
}

function restoreZoom(key, layout) {
  if (zooms.get(key)?.meta !== layout.meta) zooms.delete(key);
  for (const [name, range] of Object.entries((layout.meta && zooms.get(key)?.ranges) ?? {})) {
    if (layout[name]) Object.assign(layout[name], { range: [...range], autorange: false });
  }
}

function startGesture(plot, down) {
  const tool = plot.given.tool;
  if (!tool || down.button !== 0 || !down.target.classList.contains("nsewdrag")) return;
  down.preventDefault(); // Plotly would take two quick clicks as a request to undo the zoom.
  const panel = down.target.dataset.subplot;
  const { xaxis, yaxis } = plot._fullLayout._plots[panel];
  const box = down.target.getBoundingClientRect();
  const place = (event) => [event.clientX - box.left, event.clientY - box.top];
  const path = [place(down)];
  const outline = plot.querySelector(".zoomlayer").appendChild(document.createElementNS(SVG, "polygon"));
  outline.setAttribute("class", "gesture");
  outline.setAttribute("transform", `translate(${xaxis._offset} ${yaxis._offset})`);

  function move(event) {
    const [[x, y], [lastX, lastY], [firstX]] = [place(event), path.at(-1), path[0]];
    if (path.length > 1 && tool === "span") path[1] = [x, y];
    else if (Math.hypot(x - lastX, y - lastY) >= LEAST_DRAG) path.push([x, y]);
    const band = [[firstX, 0], [x, 0], [x, box.height], [firstX, box.height]];
    if (tool !== "click") outline.setAttribute("points", (tool === "span" ? band : path).join(" "));
  }

  const listening = new AbortController();
  function end(event) {
    listening.abort();
    outline.remove();
    if (event.type === "pointercancel" || (tool === "span" && Math.abs(path.at(-1)[0] - path[0][0]) < LEAST_DRAG)) return;
    plot.report("gesture", {
      path: path.map(([x, y]) => [xaxis.p2l(x), yaxis.p2l(y)]),
      pixel: [xaxis, yaxis].map((axis) => Math.abs(axis.p2l(1) - axis.p2l(0))),
      lower_panel: panel !== "xy",
    });
  }
  for (const [type, listener] of Object.entries({ pointermove: move, pointerup: end, pointercancel: end })) {
    window.addEventListener(type, listener, { signal: listening.signal });
  }
}

async function draw(plot, data) {
  const figure = JSON.parse(data.figure);
  figure.layout.font = { family: getComputedStyle(plot).fontFamily, size: 13, color: "#777" };
  figure.layout.dragmode = data.tool ? false : "zoom";
  const Plotly = await loadPlotly(data.plotly);
  restoreZoom(data.key, figure.layout);
  const first = !plot.layout;
  await Plotly.react(plot, figure.data, figure.layout, CONFIG);
  if (first) plot.on("plotly_relayout", () => keepZoom(plot));
}

export default function ({ parentElement, data, setTriggerValue }) {
  const plot = parentElement.querySelector(".chart") ?? mount(parentElement);
  Object.assign(plot, { given: data, report: setTriggerValue });
  plot.style.height = `${data.height}px`;
  plot.setAttribute("role", "figure");
  plot.setAttribute("aria-label", data.description);
  // Streamlit calls this again on every run, with or without a change.
  if (plot.dataset.figure === data.digest && plot.dataset.tool === data.tool) return;
  Object.assign(plot.dataset, { figure: data.digest, tool: data.tool });
  draw(plot, data).catch((error) => (plot.textContent = error.message));
}
