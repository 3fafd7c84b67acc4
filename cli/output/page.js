
"use strict";

function showTab(button) {
  const buttons = [...button.parentElement.children];
  const panels = [...button.closest(".tabs").children].slice(1);
  buttons.forEach((other, at) => {
    other.setAttribute("aria-pressed", other === button);
    panels[at].hidden = other !== button;
  });
}

function sortBy(title) {
  const isNumber = title.classList.contains("number");
  const was = title.getAttribute("aria-sort");
  const descends = was ? was === "ascending" : isNumber;
  const body = title.closest("table").tBodies[0];
  const texts = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) =>
    isNumber ? (a.dataset.order ?? -1) - (b.dataset.order ?? -1) : texts.compare(a.textContent, b.textContent);
  const cell = (row) => row.cells[title.cellIndex];
  const rows = [...body.rows].sort((a, b) => compare(cell(a), cell(b)) * (descends ? -1 : 1));
  for (const row of rows) body.append(row);
  for (const other of title.parentElement.children) other.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", descends ? "descending" : "ascending");
}

function zoomTo(frame) {
  for (const other of frame.closest(".flame").querySelectorAll(".zoomed")) other.classList.remove("zoomed");
  for (; frame; frame = frame.parentElement.closest(".frame")) frame.classList.add("zoomed");
}

document.addEventListener("click", (event) => {
  const parent = event.target.closest("button")?.parentElement;
  if (parent?.matches("nav")) showTab(event.target);
  else if (parent?.matches("th")) sortBy(parent);
  else if (parent?.matches(".frame")) zoomTo(parent);
});
