
// The service's page. Addresses are relative, so that it also works behind an ingress that adds a prefix.

const element = (id) => document.getElementById(id);
let loads = [];
let shownRun = null;
let busy = false;

// XMLHttpRequest, because fetch cannot tell how far an upload has come. A failed run's report is an answer like any
// other; a refusal, which has no report, is thrown.
function call(method, path, body = null, onProgress = null) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.setRequestHeader("Authorization", `Bearer ${sessionStorage.getItem("token")}`);
    request.responseType = path.endsWith("/report") ? "text" : "json";
    request.upload.onprogress = onProgress;
    request.onerror = () => reject(new Error("the service did not answer; its recent runs tell what became of this"));
    request.onload = () => {
      if (request.status === 401) showGate();
      if (request.status === 200 || request.response?.id) resolve(request.response);
      else reject(new Error(request.response?.error ?? `the service answered ${request.status}`));
    };
    request.send(body);
  });
}

// One thing at a time, with its failure shown.
async function attempt(activity, work) {
  if (busy) return;
  const setBusy = (value) => {
    busy = value;
    for (const id of ["commit", "discard", "load", "file"]) element(id).disabled = value;
    element("activity").textContent = value ? activity : "";
    element("progress").hidden = true;
  };
  setBusy(true);
  element("error").textContent = "";
  try {
    await work();
  } catch (error) {
    element("error").textContent = error.message;
    element("error").scrollIntoView({ block: "nearest" });
  }
  setBusy(false);
}

function showGate() {
  for (const id of ["desk", "result", "decision", "history"]) element(id).hidden = true;
  element("gate").hidden = false;
  element("token").focus();
}

async function openDesk() {
  await attempt("", async () => {
    loads = await call("GET", "loads");
    element("load").replaceChildren(...loads.map(({ name }) => new Option(name, name)));
    describeLoad();
    await listRuns();
    element("gate").hidden = true;
    element("desk").hidden = false;
  });
  element("load").focus();
}

function describeLoad() {
  const { mode, table, key } = loads[element("load").selectedIndex];
  element("about").textContent = `${mode} into ${table}${key.length > 0 ? `, by ${key.join(", ")}` : ""}`;
}

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function resultOf(run) {
  const counts = run.exit === 0 ? run.loads[0] : { problems: run.problem_count };
  const named = ["inserts", "changed", "deletes", "rejects", "problems"].filter((name) => counts[name] > 0);
  const told = (name) => `${counts[name].toLocaleString("en")} ${counts[name] > 1 ? name : name.replace(/s$/, "")}`;
  return named.map(told).join(", ") || "no changes";
}

function rowOf(run) {
  const open = () => attempt("", () => showRun(run));
  const cells = [
    make("button", { onclick: open }, new Date(run.started).toLocaleString()),
    run.load,
    run.loads[0]?.files[0] ?? "",
    make("span", { className: `status ${run.status}` }, run.status),
    resultOf(run),
  ];
  return make("tr", {}, ...cells.map((content) => make("td", {}, content)));
}

async function listRuns() {
  const runs = await call("GET", "runs");
  element("runs").replaceChildren(...runs.map(rowOf));
  element("history").hidden = runs.length === 0;
  return runs;
}

// The report comes as the service rendered it, so no value passes through a JavaScript number.
async function showRun(run) {
  hideRun();
  const [page, runs] = await Promise.all([call("GET", `runs/${run.id}/report`), listRuns()]);
  const isApplied = runs.some((other) => other.applies === run.id && other.status === "committed");
  shownRun = run;
  element("result").replaceChildren(make("template", { innerHTML: page }).content.querySelector("article"));
  element("result").hidden = false;
  element("decision").hidden = run.status !== "dry-run" || isApplied;
  element("result").focus();
}

function hideRun() {
  element("result").hidden = element("decision").hidden = true;
}

function preview(file) {
  if (!file || element("desk").hidden) return;
  attempt(`Uploading ${file.name}…`, async () => {
    hideRun();
    const query = new URLSearchParams({ file: file.name, dry_run: true });
    const path = `loads/${encodeURIComponent(element("load").value)}?${query}`;
    await showRun(await call("POST", path, file, ({ loaded, total }) => {
      Object.assign(element("progress"), { hidden: false, max: total, value: loaded });
      if (loaded === total) element("activity").textContent = `Comparing ${file.name} with the table…`;
    }));
  });
}

document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", element("token").value.trim());
  openDesk();
};
element("load").onchange = describeLoad;
element("file").onchange = ({ target }) => {
  preview(target.files[0]);
  target.value = ""; // So that the same file, mended, can be chosen again.
};
element("commit").onclick = () =>
  attempt("Committing…", async () => showRun(await call("POST", `runs/${shownRun.id}/apply`)));
element("discard").onclick = () => {
  hideRun();
  element("file").focus();
};

// The whole window takes a drop: the browser would otherwise leave the page for a file that misses the box.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") preview(event.dataTransfer.files[0]);
  });
}

if (sessionStorage.getItem("token") === null) showGate();
else openDesk();
