// A button that puts a table on the clipboard.

const SHOWN_MILLISECONDS = 1500;

// Browsers offer navigator.clipboard only over HTTPS and on localhost, and a team's server may be neither.
function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

export default function ({ parentElement, data }) {
  const button = parentElement.querySelector(".copy") ?? parentElement.appendChild(document.createElement("button"));
  Object.assign(button, { className: "copy", textContent: "Copy", title: `Copy the ${data.name}, with every digit` });
  button.onclick = () => {
    button.textContent = copy(data.text) ? "Copied" : "Not allowed";
    setTimeout(() => (button.textContent = "Copy"), SHOWN_MILLISECONDS);
  };
}
