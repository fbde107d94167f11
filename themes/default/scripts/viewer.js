// Following the link would drop the hash, which holds the reader's place.
document.getElementById("refresh").addEventListener("click", (event) => {
  event.preventDefault();
  location.reload();
});
