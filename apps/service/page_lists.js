
// A run's changes, rejects or problems, all of them. The service does the paging and the searching.

class RunList extends PagedList {
  // `kinds` are labelled checkboxes.
  constructor(run, name, title, kinds) {
    super(document.getElementById("list").content.firstElementChild.cloneNode(true), run.lists[name]);
    Object.assign(this, { run, name });
    this.element.classList.add(`all-${name}`);
    this.part("h3 span").textContent = this.part(".rows").ariaLabel = title;
    this.part(".filter").prepend(...kinds);
    this.element.append(this.part(".downloads"));
    for (const button of this.element.querySelectorAll(".downloads button")) button.onclick = () => this.download(button);
  }

  address({ search, kinds }, parameters) {
    const query = new URLSearchParams({ search, ...parameters });
    if (kinds) query.set("kinds", kinds.join() || "problem"); // With no box ticked, a kind that no change has.
    return `runs/${this.run.id}/${this.name}?${query}`;
  }

  turnTo(page) {
    return super.turnTo(page).catch(showError);
  }

  async find(choice) {
    const markup = await fetchMarkup(this.address(choice, { format: "html", offset: choice.offset, limit: pageSize }));
    const answer = markup.firstElementChild;
    return { table: answer.firstElementChild, matches: Number(answer.dataset.matches), choice };
  }

  // A download has the rows that are shown, on all their pages. Its label and its name say if those are not all.
  show(found) {
    super.show(found);
    const isPart = found.matches < this.size;
    this.shown = { choice: found.choice, suffix: isPart ? `-${found.matches}-of-${this.size}` : "" };
    const amount = isPart ? `only these ${figure(found.matches)} of` : "all";
    this.part(".downloads span").textContent = `Download ${amount} ${figure(this.size)}`;
  }

  // A plain link could not send the token.
  async download(button) {
    button.disabled = true;
    try {
      const download = `${this.run.file.replace(/\.[^.]*$/, "")}-${this.name}${this.shown.suffix}.${button.name}`;
      const href = URL.createObjectURL(await fetchBlob("GET", this.address(this.shown.choice, { format: button.name })));
      make("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      showError(error);
    }
    button.disabled = false;
  }
}

// Puts lists of all the run's rows in its `report`, which has only the first. Resolves when they are filled.
function addLists(report, run) {
  const lists = [];
  const add = (name, title, kinds = []) => {
    lists.push(new RunList(run, name, title, kinds));
    return lists.at(-1).element;
  };
  const { changes = 0, rejects = 0, problems = 0 } = run.lists ?? {};
  const [first, load] = [report.querySelector(".changes"), report.querySelector(".load")];
  if (first && changes > 0) first.replaceWith(add("changes", "Rows", first.querySelectorAll(".filter label")));
  else if (first) new ReportList(first);
  if (rejects > 0) load?.append(add("rejects", "Rejected rows, which are left out"));
  if (problems > 0 && run.exit === 0) {
    load.querySelector(".counts").after(add("problems", "Rows that have changed since, which are left alone"));
  } else if (problems > 1) {
    report.querySelector(".problems").append(add("problems", "Each problem"));
  }
  return Promise.all(lists.map((list) => list.turnTo(1)));
}
