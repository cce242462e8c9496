
// What the page says of a run: its line in the history, and the sentence by which a person decides.

const counted = (count, plural) => `${figure(count)} ${count === 1 ? plural.replace(/s$/, "") : plural}`;
const scopeOf = ({ scope }) => (scope ? `, only where ${scope.join(", ")}` : "");
const fileOf = (run) => (run.undoes ? `undo of ${run.file}` : run.file);
const classOf = (run) => run.state.replaceAll(" ", "-");
const stateOf = (run) => make("span", { className: `status ${classOf(run)}` }, run.state);
const changesAnything = (run) => ["inserts", "changed", "deletes"].some((name) => run.loads[0][name] > 0);

function resultOf(run) {
  if (run.exit !== 0) return counted(run.problem_count, "problems");
  const named = ["inserts", "changed", "deletes", "skipped", "rejects"].filter((name) => run.loads[0][name] > 0);
  return named.map((name) => counted(run.loads[0][name], run.labels?.[name] ?? name)).join(", ") || "no changes";
}

function historyRow(run, onclick) {
  const cells = [make("button", { onclick }, localTime(run.started)), run.load, fileOf(run), stateOf(run), resultOf(run)];
  return make("tr", { id: `run-${run.id}` }, ...cells.map((content) => make("td", {}, content)));
}

function laterCommitsOf({ later_commits: later = [] }, runs) {
  const known = runs.filter((run) => later.some(({ id }) => id === run.id));
  const named = known.slice(0, 3).map((run) => `${fileOf(run)} (${localTime(run.started)})`);
  if (known.length > named.length) named.push(`${known.length - named.length} more`);
  return named.length > 0 ? [`Committed since: ${named.join(", ")}.`] : [];
}

function warningsOf(run) {
  const cascades = run.loads[0].cascades.map(({ table, deleted, altered }) => {
    const effects = [deleted && `deletes ${counted(deleted, "rows")}`, altered && `alters ${counted(altered, "rows")}`];
    const effect = effects.filter(Boolean).join(" and ") || "may delete or alter rows";
    return `It also ${effect} of table ${table}, which an undo cannot take back.`;
  });
  const unread = (run.notice_details ?? []).filter(({ code }) => code === "unread-sheet");
  return [...cascades, ...unread.map(({ message }) => `Take care: ${message}.`)];
}

function proposalOf(run) {
  const sheets = run.questions?.find(({ name }) => name === "sheet")?.answer.split("/");
  const file = sheets ? `${run.file}, ${sheets.length > 1 ? "sheets" : "sheet"} ${sheets.join(", ")},` : run.file;
  const action = run.undoes ? `Take ${file} back out of` : `Commit ${file} to`;
  return `${action} table ${run.loads[0].table}${scopeOf(run)} (load ${run.load}): ${resultOf(run)}.`;
}

function offersToSkip({ problems }) {
  const remedies = problems.flatMap((problem) => problem.remedies ?? []);
  return remedies.some(({ options }) => options.some(({ option }) => option === "skip-conflicts"));
}

// The sentences of the bar under `run`, which is one of `runs`, and then the ids of its buttons.
function decisionOn(run, runs) {
  const later = laterCommitsOf(run, runs);
  if (run.exit !== 0) {
    if (!run.undoes || !offersToSkip(run)) return [later];
    return [["Nothing was undone, because rows have changed since the commit.", ...later], "skip"];
  }
  if (run.busy) return [["This is being committed or undone right now."]];
  if (run.status === "committed") {
    const done = `${run.undoes ? "The undo" : "This"} was committed: ${resultOf(run)}.`;
    if (run.undoes || !changesAnything(run)) return [[done]];
    if (run.next !== "undo") return [[`This commit cannot be undone: ${run.why_none}.`]];
    return [[done, "An undo shows its own preview first."], "undo"];
  }
  if (run.outdated) return [["The table has changed since this preview, so make a new one.", ...later]];
  if (run.next !== "apply") return [[`This preview cannot be committed: ${run.why_none}.`]];
  if (run.questions?.some(({ answer }) => answer === null)) return [["Answer the question above first."], "discard"];
  if (changesAnything(run)) return [[proposalOf(run), ...warningsOf(run), ...later], "discard", "commit"];
  if (run.undoes) return [["There is nothing left to undo.", ...later]];
  const why = run.loads[0].selects > 0 ? "no row of the file changes the table" : "no rows were read";
  return [[`There is nothing to commit: ${why}.`]];
}
