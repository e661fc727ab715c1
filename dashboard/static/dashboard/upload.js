{
  const form = document.getElementById("upload");
  const unsent = document.getElementById("upload-unsent");
  const file = form.elements.file;

  // On the way back from a job, the browser puts the file in again without a change event.
  addEventListener("pageshow", () => file.files.length && htmx.trigger(file, "change"));

  // htmx shows nothing when a request fails.
  form.addEventListener("htmx:beforeRequest", () => (unsent.hidden = true));
  form.addEventListener("htmx:sendError", () => (unsent.hidden = false));
  // Sent the plain way, the same form leads to the page that explains the error. A mere look must start no job.
  form.addEventListener("htmx:responseError", (event) => event.target === form && form.submit());
}
