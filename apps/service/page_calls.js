
// The page's requests. Addresses are relative, so that it also works behind an ingress that adds a prefix.

let token = sessionStorage.getItem("token");

// Its `status` is 0 if no answer came.
class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// XMLHttpRequest, because fetch cannot tell how far an upload has come.
function send(method, path, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    // A header is made of bytes, and a pasted token may hold any character.
    request.setRequestHeader("Authorization", `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`);
    request.responseType = "blob";
    request.upload.onprogress = onProgress;
    request.onerror = () => reject(new Refusal(0, "the service did not answer"));
    request.onload = () => resolve(request);
    request.send(body);
  });
}

// A failed run's report is an answer like any other. A refusal, which has no report, is thrown.
async function fetchBlob(method, path, body = null, onProgress = null) {
  const { status, response } = await send(method, path, body, onProgress);
  if (status === 200) return response;
  const answer = response.type === "application/json" ? JSON.parse(await response.text()) : {};
  if (answer.id) return response;
  throw new Refusal(status, answer.error ?? `the service answered ${status}`);
}

const fetchJson = async (...request) => JSON.parse(await (await fetchBlob(...request)).text());

// Rows come as the service rendered them, so no value passes through a JavaScript number.
async function fetchMarkup(path) {
  const template = document.createElement("template");
  template.innerHTML = await (await fetchBlob("GET", path)).text();
  return template.content;
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Repeats `ask` until it gives something, also while the service or a proxy in front of it is down.
async function persist(ask) {
  for (;;) {
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      if (error.status !== 0 && !(error.status >= 500)) throw error;
    }
    await pause(1000);
  }
}
