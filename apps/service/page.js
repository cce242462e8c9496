
// The service's page: choose a load, drop a file, read the preview, then commit, discard or undo.

const element = (id) => document.getElementById(id);
const [tokenForm, questionsForm] = document.forms;
let loads = [];
const decisions = ["discard", "commit", "undo", "skip"];
let runs = [];
let shownRun = null;
let upload = null; // The last file that was dropped, its checksum, and the id of its preview.
let busy = false;

function showError(error) {
  if (error.status === 401) showGate();
  element("error").textContent = error.message;
  element("error").scrollIntoView({ block: "nearest" });
}

// One thing at a time, with its failure shown.
async function attempt(activity, work) {
  if (busy) return;
  const setBusy = (value) => {
    busy = value;
    for (const id of [...decisions, "answer", "load", "file"]) element(id).disabled = value;
    element("activity").textContent = value ? activity : "";
    element("progress").hidden = true;
  };
  setBusy(true);
  element("error").textContent = "";
  await work().catch(showError);
  setBusy(false);
}

function showGate() {
  sessionStorage.removeItem("token");
  hideRun();
  for (const id of ["desk", "history"]) element(id).hidden = true;
  element("gate").hidden = false;
  element("token").focus();
}

async function openDesk() {
  await attempt("", async () => {
    loads = await fetchJson("GET", "loads");
    sessionStorage.setItem("token", token);
    element("load").replaceChildren(...loads.map(({ name }) => new Option(name, name)));
    describeLoad();
    await listRuns();
    element("gate").hidden = true;
    element("desk").hidden = false;
  });
  if (element("desk").hidden) showGate();
  else element("load").focus();
}

function describeLoad() {
  const load = loads[element("load").selectedIndex];
  const key = load.key.length > 0 ? `, by ${load.key.join(", ")}` : "";
  element("about").textContent = `${load.mode} into ${load.table}${key}${scopeOf(load)}`;
}

// The history is drawn anew only if it has changed, and keeps the focus.
async function listRuns() {
  const [asked, known] = [runs, JSON.stringify(runs)];
  const answer = await fetchJson("GET", "runs");
  if (runs !== asked && !busy) return; // A later request has overtaken this one.
  runs = answer;
  element("history").hidden = runs.length === 0;
  if (JSON.stringify(runs) === known) return;
  const focused = document.activeElement.closest("#runs tr");
  element("runs").replaceChildren(...runs.map((run) => historyRow(run, () => attempt("", () => showRun(run.id)))));
  if (focused) element(focused.id)?.querySelector("button").focus({ preventScroll: true });
}

// Other people's runs join the history, and may outdate the one that is shown.
async function watchRuns() {
  for (;;) {
    await pause(2000);
    if (busy || document.hidden || element("desk").hidden) continue;
    await listRuns().catch(() => {}); // Whatever the person does next will tell of a lasting failure.
    const now = runs.find(({ id }) => id === shownRun?.id);
    if (now && !busy && JSON.stringify(now) !== JSON.stringify(shownRun)) showDecision(now);
  }
}

function showDecision(run) {
  shownRun = run;
  const [sentences, ...buttons] = decisionOn(run, runs);
  element("result").querySelector("h1 .status").replaceWith(stateOf(run));
  element("meaning").textContent = sentences.join(" ");
  element("commit").textContent = run.undoes ? "Commit the undo" : "Commit";
  for (const id of decisions) element(id).hidden = !buttons.includes(id);
  Object.assign(element("decision"), { className: classOf(run), hidden: sentences.length === 0 });
}

function showQuestions({ id, status, questions = [] }) {
  const canAnswer = upload?.id === id;
  element("asked").replaceChildren(...questions.map(({ name, text, answer, choices }) => {
    const options = choices.map(({ value, label }) => new Option(label, value, false, value === answer));
    if (answer === null) options.unshift(new Option("Choose…", ""));
    return make("label", {}, text, make("select", { name, required: true, disabled: !canAnswer }, ...options));
  }));
  element("answer").hidden = !canAnswer;
  element("drop-again").hidden = canAnswer;
  element("questions").hidden = questions.length === 0 || status === "committed";
}

async function showRun(id) {
  hideRun();
  const [run, page] = await Promise.all([fetchJson("GET", `runs/${id}`), fetchMarkup(`runs/${id}/report`), listRuns()]);
  const report = page.querySelector("article");
  if (run.undoes) report.querySelector("h1").prepend("Undo in ");
  showLocalTimes(report);
  await addLists(report, run);
  if (loads.some(({ name }) => name === run.load)) element("load").value = run.load;
  describeLoad();
  element("result").replaceChildren(report);
  element("result").hidden = false;
  pinKeys();
  showQuestions(run);
  showDecision(run);
  (element("questions").querySelector("select:invalid") ?? element("result")).focus({ preventScroll: true });
  document.querySelector("#error:not(:empty), #questions:not([hidden]), #result").scrollIntoView();
}

function hideRun() {
  shownRun = null;
  for (const id of ["questions", "result", "decision"]) element(id).hidden = true;
}

// NaN, which equals nothing, if the file cannot be read.
function checksumOf(file) {
  let sum = 0;
  const write = (bytes) => {
    for (let i = 0; i < bytes.length; ++i) sum = (Math.imul(sum, 31) + bytes[i] + 1) | 0;
  };
  return file.stream().pipeTo(new WritableStream({ write })).then(() => sum, () => NaN);
}

function preview(file, answers = {}) {
  attempt(`Uploading ${file.name}…`, async () => {
    hideRun();
    // Of a file that has been saved again, one browser would send nothing, and another a part.
    const checksum = checksumOf(file);
    if (file === upload?.file && (await checksum) !== (await upload.checksum)) {
      throw new Error(`${file.name} has been saved again or moved since it was dropped, so drop it again`);
    }
    const query = new URLSearchParams({ file: file.name, dry_run: true, ...answers });
    const path = `loads/${encodeURIComponent(element("load").value)}?${query}`;
    const { id } = await fetchJson("POST", path, file, ({ loaded, total }) => {
      Object.assign(element("progress"), { hidden: false, max: total, value: loaded });
      if (loaded === total) element("activity").textContent = `Comparing ${file.name} with the table…`;
    });
    upload = { file, checksum, id };
    await showRun(id);
  });
}

function takeFiles(files) {
  if (files.length === 0 || element("desk").hidden) return;
  if (busy) return showError(new Error(`${files[0].name} was not taken, because the page is still busy`));
  if (files.length === 1) return preview(files[0]);
  hideRun();
  showError(new Error(`drop one file at a time: none of these ${files.length} was read`));
}

// A commit whose answer is lost may have happened, so the service is asked until it tells.
async function findOutcome(previewed, failure) {
  element("activity").textContent = "The commit's answer did not arrive. Finding out what happened…";
  const { followed_by: follower } = await persist(async () => {
    const run = await fetchJson("GET", `runs/${previewed.id}`);
    return !run.busy && run;
  }).catch((error) => {
    if (error.status !== 404) throw error;
    throw new Error("the service has forgotten this preview, so the commit may or may not have happened; check the table");
  });
  if (follower !== previewed.followed_by) return follower;
  showError(new Error(`the commit did not happen: ${failure.message}`));
  return previewed.id;
}

async function commit() {
  const previewed = shownRun;
  hideRun(); // It says that nothing was changed, which is about to be untrue.
  const id = await fetchJson("POST", `runs/${previewed.id}/apply`).then(
    (run) => run.id,
    (failure) => findOutcome(previewed, failure),
  );
  await persist(async () => {
    await listRuns();
    // A failure that is not the rows' fault, such as a locked database, leaves the preview as good as it was.
    const failed = runs.find((run) => run.id === id && run.status === "failed");
    const mayRetry = failed && runs.some((run) => run.id === previewed.id && run.state === "waiting");
    if (mayRetry) showError(new Error(`the commit did not happen, and you can try again: ${failed.problems[0].message}`));
    await showRun(mayRetry ? previewed.id : id);
    return true;
  });
}

// The commit button comes up where this one was. It waits, so that a second click cannot commit the undo unread.
function previewUndo(id, skipsConflicts) {
  attempt("Previewing the undo…", async () => {
    await showRun((await fetchJson("POST", `runs/${id}/undo?dry_run=true&skip_conflicts=${skipsConflicts}`)).id);
    await pause(1000);
  });
}

tokenForm.onsubmit = (event) => {
  event.preventDefault();
  token = element("token").value.replace(/^[\s“”„‘’«»]+|[\s“”„‘’«»]+$/g, ""); // As a chat or a document quotes it.
  openDesk();
};
questionsForm.onsubmit = (event) => {
  event.preventDefault();
  preview(upload.file, Object.fromEntries(new FormData(questionsForm)));
};
// What is shown below is of the earlier answers, so it must not be committed by mistake.
questionsForm.onchange = () => {
  shownRun = null;
  element("result").hidden = element("decision").hidden = true;
};
element("load").onchange = () => {
  hideRun();
  describeLoad();
};
element("file").onchange = ({ target }) => {
  takeFiles(target.files);
  target.value = ""; // So that the same file, mended, can be chosen again.
};
element("commit").onclick = () => attempt("Committing…", commit);
element("undo").onclick = ({ detail: clicks }) => {
  if (clicks < 2) previewUndo(shownRun.id, false); // A double click was meant for the commit button, which was here.
};
element("skip").onclick = () => previewUndo(shownRun.undoes, true);
element("discard").onclick = async () => {
  await attempt("", async () => {
    await fetchJson("POST", `runs/${shownRun.id}/discard`);
    hideRun();
    await listRuns();
  });
  element("file").focus();
};

// The whole window takes a drop: the browser would otherwise leave the page for a file that misses the box.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") takeFiles(event.dataTransfer.files);
  });
}

if (token === null) showGate();
else openDesk();
watchRuns();
