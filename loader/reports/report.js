// What makes a report easy to read: its rows a page at a time, their filter, and a key that stays in sight.

const pageSize = 100; // report.css has this figure too.
const figure = (number) => number.toLocaleString("en");

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const localTime = (time) => new Date(time).toLocaleString(undefined, { timeZoneName: "short" });

function showLocalTimes(report) {
  for (const time of report.querySelectorAll("time")) time.textContent = localTime(time.textContent);
}

// In a table that scrolls sideways, the rows' headings and keys stay put, as far as they leave room for the rest.
// All measuring comes first, because each measure after a write would lay the table out anew.
function pinKeys() {
  for (const box of document.querySelectorAll(".rows:has(thead)")) {
    const room = box.scrollWidth > box.clientWidth ? 0.7 * box.clientWidth : 0;
    const widths = [...box.querySelectorAll("thead :is(td, .key)")].map((cell) => cell.getBoundingClientRect().width);
    let left = 0;
    widths.forEach((width, place) => {
      for (const { cells } of box.querySelector("table").rows) {
        cells[place].classList.toggle("pinned", left + width < room);
        cells[place].style.left = `${left}px`;
      }
      left += width;
    });
  }
}

// A browser takes many seconds to lay out thousands of rows, so a list of `size` rows shows one page of them.
// A subclass has `find(choice)`, which gives a `table` of the chosen rows and the number of all `matches`.
class PagedList {
  constructor(element, size) {
    Object.assign(this, { element, size, page: 1, pages: 1 });
    const step = (name, label, by) => {
      const onclick = () => this.turnTo(this.page + by).then(() => this.part("h3").scrollIntoView({ block: "nearest" }));
      return make("button", { name, className: "quiet", onclick }, label);
    };
    const page = make("input", { name: "page", type: "number", min: 1 });
    page.onchange = () => this.turnTo(Math.trunc(page.value));
    const place = make("label", {}, "Page ", page, " ", make("span"));
    const controls = [step("previous", "Previous", -1), place, step("next", "Next", 1)];
    element.append(make("div", { className: "pager", hidden: size <= pageSize }, ...controls));
    this.part(".filter").oninput = () => this.turnTo(1);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  // `kinds` is null if the list has only one.
  choice() {
    const ticked = [...this.element.querySelectorAll(":checked")].map((box) => box.value);
    const kinds = this.part("[type=checkbox]") && ticked;
    return { search: this.part("[type=search]").value.trim(), kinds, offset: (this.page - 1) * pageSize };
  }

  // One search is under way at a time. What is typed meanwhile is asked for next.
  async turnTo(page) {
    this.page = Math.max(1, Math.min(page, this.pages));
    const box = this.part(".rows");
    if (box.ariaBusy === "true") return;
    box.ariaBusy = "true";
    try {
      let asked, found;
      while (JSON.stringify(asked) !== JSON.stringify(this.choice())) found = await this.find((asked = this.choice()));
      this.show(found);
    } finally {
      box.ariaBusy = "false";
    }
  }

  show({ table, matches }) {
    this.pages = Math.max(1, Math.ceil(matches / pageSize));
    this.part("output").value = matches < this.size ? `${figure(matches)} of ${figure(this.size)} match` : figure(matches);
    Object.assign(this.part("[name=page]"), { value: this.page, max: this.pages });
    this.part(".pager label span").textContent = `of ${figure(this.pages)}`;
    this.part("[name=previous]").disabled = this.page === 1;
    this.part("[name=next]").disabled = this.page === this.pages;
    const box = this.part(".rows");
    box.replaceChildren(table);
    pinKeys();
    // In a wide table, what changes in the best match may lie far to the right.
    const altered = this.choice().search && table.querySelector("tbody tr:first-child .altered");
    box.scrollTo(altered ? altered.offsetLeft + altered.offsetWidth - box.clientWidth : box.scrollLeft, 0);
  }
}

// The rows that the report itself holds. It searches as the service does.
class ReportList extends PagedList {
  constructor(element) {
    const table = element.querySelector("table");
    super(element, table.tBodies[0].rows.length);
    Object.assign(this, { table, rows: [...table.tBodies[0].rows].map((row) => ({ row })) });
    this.turnTo(1);
  }

  find({ search, kinds, offset }, limit = pageSize) {
    const words = search.toLowerCase().match(/\S+/g) ?? [];
    const textOf = (row, cells) => [...row.querySelectorAll(cells)].map((cell) => ` ${cell.textContent} `).join("");
    const holds = (entry, cells, edge) => words.every((word) => {
      return (entry[cells] ??= textOf(entry.row, cells).toLowerCase()).includes(edge + word + edge);
    });
    const found = this.rows.filter((entry) => kinds.includes(entry.row.className) && holds(entry, "td", ""));
    found.sort((one, other) => holds(other, ".key", " ") - holds(one, ".key", " "));
    this.table.tBodies[0].replaceChildren(...found.slice(offset, offset + limit).map(({ row }) => row));
    return { table: this.table, matches: found.length };
  }
}

for (const element of document.querySelectorAll(".changes")) {
  const list = new ReportList(element);
  addEventListener("beforeprint", () => list.find({ ...list.choice(), offset: 0 }, list.size));
  addEventListener("afterprint", () => list.turnTo(list.page));
}
showLocalTimes(document);
document.documentElement.classList.add("scripted");
addEventListener("resize", pinKeys);
