// execCommand, because navigator.clipboard is missing on a laptop's server shared over plain HTTP.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    button.closest("tr").querySelector("input").select();
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}
