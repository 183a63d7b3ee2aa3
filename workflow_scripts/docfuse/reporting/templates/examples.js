// Shows one example at a time. If scripts are turned off, all examples are visible.
const form = document.getElementById("browser");
if (form) {
  const articles = [...document.querySelectorAll("article")];
  const { set, effect, previous, next, place } = form.elements;
  let position = 0;

  // Better, worse and neutral examples alternate, so that the first few are not all of one kind.
  const chosen = () => {
    const seen = {};
    return articles
      .filter(({ dataset }) => dataset.set === set.value && [dataset.effect, ""].includes(effect.value))
      .map((article) => [(seen[article.dataset.effect] = (seen[article.dataset.effect] ?? 0) + 1), article])
      .sort((a, b) => a[0] - b[0])
      .map(([, article]) => article);
  };

  const show = (wanted) => {
    const list = chosen();
    position = (wanted + list.length) % list.length || 0;
    for (const article of articles) article.hidden = article !== list[position];
    place.value = list.length ? `${position + 1} of ${list.length}` : "none";
    history.replaceState({ set: set.value, effect: effect.value, position }, "");
  };

  form.addEventListener("change", () => show(0));
  previous.addEventListener("click", () => show(position - 1));
  next.addEventListener("click", () => show(position + 1));
  form.hidden = false;

  // After Back or Reload a browser would restore the menus but not the card. So the form turns that off, and the
  // page restores both from its entry in the history.
  const restore = () => {
    if (history.state) [set.value, effect.value, position] = [history.state.set, history.state.effect, history.state.position];
    if (!set.value) set.selectedIndex = 0; // the page was written again, without that system
    show(position);
  };
  addEventListener("popstate", restore);
  restore();
}
