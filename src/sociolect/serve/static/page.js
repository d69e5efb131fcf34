// Everything from the server reaches the page as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;
const MOST_MARKS = 5000;
let models = [];
let latest = 0;
let timer;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function percent(share) {
  return share > 0.999 ? ">99.9%" : share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function direction(text) {
  const words = text.replace(/@\w+|https?:\/\/\S+/g, "");
  return 2 * (words.match(RIGHT_TO_LEFT) ?? []).length > (words.match(/\p{L}/gu) ?? []).length ? "rtl" : "ltr";
}

function passage(text, spans, strongest) {
  const points = Array.from(text); // the server counts code points, and a string counts UTF-16 units
  const paragraph = element("p", "text");
  let done = 0;
  for (const span of spans) {
    const strength = Math.ceil((4 * Math.abs(span.weight)) / strongest);
    const mark = element("mark", `${span.weight > 0 ? "for" : "against"} s${strength}`, span.text);
    mark.classList.toggle("quoted", span.quoted);
    mark.title = signed(span.weight) + (span.quoted ? ", quoted or reposted" : "");
    paragraph.append(points.slice(done, span.start).join(""), mark);
    done = span.end;
  }
  paragraph.append(points.slice(done).join(""));
  paragraph.dir = direction(text);
  return element("article", "passage", paragraph);
}

function signed(weight) {
  return (weight > 0 ? "+" : "") + weight.toFixed(3);
}

function showEvidence(posts, answer) {
  const sizes = answer.spans.map((span) => Math.abs(span.weight)).sort((a, b) => b - a);
  const weakest = Math.max(sizes[MOST_MARKS] ?? 0, sizes[0] / 10);
  const byPost = posts.map(() => []);
  for (const span of answer.spans) if (Math.abs(span.weight) > weakest) byPost[span.post].push(span);
  byId("evidence-title").replaceChildren("Evidence for ", element("bdi", "", answer.label));
  const rivals = Object.keys(answer.probabilities).filter((name) => name !== answer.label);
  byId("against").replaceChildren(new Option("any other", ""), ...rivals.map((name) => new Option(name, name)));
  byId("against").value = answer.against ?? "";
  byId("against").onchange = () => update(answer.label, byId("against").value || null);
  byId("evidence").replaceChildren(...posts.map((text, post) => passage(text, byPost[post], sizes[0])));
  byId("method").textContent = [
    answer.method === "occlusion" && "This model is not linear: a weight is how far the score falls when that word is hidden.",
    answer.spans.some((span) => span.quoted) && "Words in a dashed frame are someone else's, quoted or reposted.",
  ].filter(Boolean).join(" ");
}

function showProbabilities(answer) {
  const rows = Object.entries(answer.probabilities).sort((a, b) => b[1] - a[1]).map(([name, share]) => {
    const bar = element("span", "bar");
    bar.style.width = `${100 * share}%`;
    const row = element("button", "label", element("bdi", "", name), bar, element("span", "", percent(share)));
    row.setAttribute("aria-pressed", name === answer.label);
    row.onclick = () => update(name);
    return row;
  });
  const focused = byId("probabilities").contains(document.activeElement);
  byId("probabilities").replaceChildren(...rows);
  if (focused) byId("probabilities").querySelector('[aria-pressed="true"]').focus();
}

function showFeatures(answer) {
  const features = [
    ...answer.ngrams.map((one) => [one.ngram, one.example + (one.quoted ? " (quoted)" : ""), one.weight]),
    ...answer.measures.map((one) => [one.name, "", one.weight]),
  ].sort((a, b) => Math.abs(b[2]) - Math.abs(a[2]));
  byId("features").replaceChildren(...features.slice(0, 10).map(([name, example, weight]) =>
    element("tr", "", element("td", "word", name), element("td", "word", example), element("td", "number", signed(weight)))));
}

function show(finding, warnings, hasResult) {
  byId("finding").textContent = finding;
  byId("warnings").replaceChildren(...warnings.map((warning) => element("p", "", warning)));
  byId("warnings").hidden = !warnings.length;
  byId("result").hidden = !hasResult;
}

async function update(label = null, against = null) {
  clearTimeout(timer); // or an update that typing left pending would undo the choice of a label
  const text = byId("text").value;
  const posts = byId("lines").checked ? text.split("\n").filter((line) => line.trim()) : [text];
  const request = ++latest;
  if (!models.length) return;
  if (!text.trim()) return show("", [], false);
  try {
    const [model, target] = [byId("model").value, byId("target").value];
    const answer = await ask("explain", { posts, label, against, model, target });
    if (request !== latest) return;
    show(answer.finding, answer.warnings, !answer.note);
    showEvidence(posts, answer);
    showProbabilities(answer);
    showFeatures(answer);
  } catch (error) {
    if (request === latest) show("", [error.message], false);
  }
}

function offer(id, names) {
  byId(id).replaceChildren(...names.map((name) => new Option(name, name)));
}

function chooseTarget() {
  const model = models[byId("model").selectedIndex];
  const held = model.held_out[byId("target").value];
  byId("about").textContent = `Trained to label ${model.unit}s.` + (held
    ? ` Held-out accuracy ${percent(held.accuracy)}, against ${percent(held.baseline)} for the commonest label (${held.split}).`
    : "");
  update();
}

function chooseModel() {
  offer("target", Object.keys(models[byId("model").selectedIndex].labels));
  chooseTarget();
}

async function start() {
  try {
    models = await ask("models");
    offer("model", models.map((model) => model.name));
    chooseModel();
  } catch (error) {
    show("", [error.message], false);
  }
}

byId("text").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(() => update(), 150);
};
byId("lines").onchange = () => update();
byId("model").onchange = chooseModel;
byId("target").onchange = chooseTarget;
byId("token").onchange = start;
if (byId("locked").hidden) start();
else show("", ["This server needs its token. Enter it above."], false);
