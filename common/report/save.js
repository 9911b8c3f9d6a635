// Each chart's button saves its wide drawing, with the style that the page's charts share.
for (const button of document.querySelectorAll("figure > button")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    const svg = button.parentNode.querySelector("svg.wide").cloneNode(true);
    const style = document.createElementNS(svg.namespaceURI, "style");
    style.textContent = document.getElementById("chart-style").textContent;
    svg.prepend(style);
    const text = new XMLSerializer().serializeToString(svg);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    link.download = button.parentNode.id + ".svg";
    link.click();
  });
}
