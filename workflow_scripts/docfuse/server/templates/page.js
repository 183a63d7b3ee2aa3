const form = document.querySelector("form");
const [notice, answer] = ["status", "answer"].map((id) => document.getElementById(id));
let request = new AbortController();

// The server escapes the user's text in the HTML that it answers with.
function show(message, html = "", isError = false) {
  notice.textContent = message;
  notice.className = isError ? "notice" : "notes";
  answer.innerHTML = html;
  answer.ariaBusy = false;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  request.abort();
  const { signal } = (request = new AbortController());
  show("Translating…", answer.innerHTML);
  answer.ariaBusy = true;
  try {
    const body = JSON.stringify(Object.fromEntries(new FormData(form)));
    const response = await fetch("", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
    if (response.ok) show("Translated.", await response.text());
    else show(`Not translated: ${(await response.json()).error}.`, "", true);
  } catch {
    if (!signal.aborted) show("The server does not answer. Is docfuse serve still running?", "", true);
  }
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
