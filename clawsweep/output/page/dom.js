// Helpers that build the page's elements.
const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Strings become text nodes, so nothing from the data is ever parsed as HTML.
function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

// What a model put in backticks is set as code.
function prose(text) {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

function legendItem(tone, label, count) {
  return element("li", {}, element(`i.${tone}`), label, count && element("b", {}, number(count)));
}
