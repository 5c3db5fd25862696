const byText = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const isNumeric = heading.classList.contains("number");
  const keyOf = (row) => {
    const cell = row.cells[heading.cellIndex];
    return (isNumeric ? cell.dataset.value : cell.textContent) || null;
  };
  const rows = Array.from(body.rows, (row) => [keyOf(row), row]);
  rows.sort(([left], [right]) => {
    // Empty cells go last either way.
    if (left === null || right === null) return (left === null) - (right === null);
    return sign * (isNumeric ? left - right : byText(left, right));
  });
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  for (const [, row] of rows) body.append(row);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
