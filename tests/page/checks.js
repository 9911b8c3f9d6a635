// Runs inside the page, and returns what a reader would find wrong with it.

function luminance(colour) {
  const [r, g, b] = colour.match(/[\d.]+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function contrast(a, b) {
  const [low, high] = [luminance(a), luminance(b)].sort((x, y) => x - y);
  return (high + 0.05) / (low + 0.05);
}

function chartFaults(svg) {
  const faults = [];
  const frame = svg.getBoundingClientRect();
  const paper = getComputedStyle(svg.closest("figure")).backgroundColor;
  const boxes = [];
  for (const text of svg.querySelectorAll("text:not(.symbol)")) {
    const box = text.getBoundingClientRect();
    const style = getComputedStyle(text);
    if (style.display === "none") continue;
    const say = (what) => faults.push(`${svg.closest("figure").id}: "${text.textContent}" ${what}`);
    if (box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom)
      say("is cut off");
    if (!text.matches(".inside") && contrast(style.fill, paper) < 4.5) say("is too faint");
    const overlaps = (other) =>
      Math.min(box.right, other.right) - Math.max(box.left, other.left) > 0 &&
      Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 3;
    if (boxes.some(overlaps)) say("overlaps other text");
    boxes.push(box);
  }
  return faults;
}

function findFaults(width, scheme) {
  const faults = [];
  for (const details of document.querySelectorAll("details")) details.open = true;
  if (document.documentElement.scrollWidth > width) faults.push("it scrolls sideways");
  if (luminance(getComputedStyle(document.body).backgroundColor) < 0.5 !== (scheme === "dark"))
    faults.push(`it is not ${scheme}`);
  for (const link of document.querySelectorAll("a"))
    if (!document.getElementById(link.hash.slice(1))) faults.push(`${link.hash} leads nowhere`);
  for (const svg of document.querySelectorAll(".scroll > svg")) faults.push(...chartFaults(svg));
  return faults;
}
