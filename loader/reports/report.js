// The filter above a report's rows. It listens on the document, so it also serves a report that is added later.

function filterRows(changes) {
  const wanted = changes.querySelector("[type=search]").value.toLowerCase().split(/\s+/);
  const kinds = [...changes.querySelectorAll(":checked")].map((box) => box.value);
  const rows = [...changes.querySelectorAll("tbody tr")];
  for (const row of rows) {
    const values = [...row.querySelectorAll("td")].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !kinds.includes(row.className) || !wanted.every((word) => values.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  changes.querySelector("output").value = shown < rows.length ? `${shown} of ${rows.length} match` : "";
}

document.documentElement.classList.add("scripted");
document.addEventListener("input", ({ target }) => {
  const changes = target.closest(".changes");
  if (changes) filterRows(changes);
});
