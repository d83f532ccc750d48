"use strict";

// A cell sorts by its first number. One with no number, such as "inf", is the highest.
function value(text) {
  const number = text.match(/-?\d+(\.\d+)?(e[-+]?\d+)?/);
  if (!number) return Number.MAX_VALUE;
  return text.startsWith("<") ? number[0] / 2 : Number(number[0]);
}

const byName = new Intl.Collator("en", { numeric: true }).compare;
const byNumber = (a, b) => value(a) - value(b);

for (const table of document.querySelectorAll("table.results")) {
  const body = table.querySelector(".models");
  const rows = [...body.rows];
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      const compare = column === 0 ? byName : byNumber;
      const text = (row) => row.cells[column].textContent;
      body.append(...[...rows].sort((a, b) => sign * compare(text(a), text(b))));
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    });
  });
}
