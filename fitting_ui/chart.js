// Plotly.react redraws in place, so the zoom survives for as long as the layout's uirevision stays the same.

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "autosize",
  modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
  toImageButtonOptions: { filename: "fitboard", scale: 2 },
};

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
  return plot;
}

export default function ({ parentElement, data }) {
  const plot = parentElement.querySelector(".chart") ?? mount(parentElement);
  plot.style.height = `${data.height}px`;
  plot.setAttribute("role", "figure");
  plot.setAttribute("aria-label", data.description);
  // Streamlit calls this again on every run, with or without a change.
  if (plot.dataset.figure === data.digest) return;
  plot.dataset.figure = data.digest;
  const figure = JSON.parse(data.figure);
  figure.layout.font = { family: getComputedStyle(plot).fontFamily, size: 13, color: "#777" };
  loadPlotly(data.plotly)
    .then((Plotly) => Plotly.react(plot, figure.data, figure.layout, CONFIG))
    .catch((error) => (plot.textContent = error.message));
}
