// Runs in the head, so that the page never flashes in the wrong colours.
document.documentElement.classList.add("script");
try {
  const scheme = localStorage.getItem("proofbook-scheme");
  if (scheme) document.documentElement.dataset.scheme = scheme;
} catch {
  // Storage may be forbidden; the system's scheme then stands.
}
