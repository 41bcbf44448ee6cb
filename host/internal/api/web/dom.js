// The page is filled only through these functions, which set text and never markup.

/**
 * Returns the element that index.html promises.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Sets the text of each data-field that is named, with a tone for its colour if there is one.
 * @param {ParentNode} root
 * @param {Record<string, string | [text: string, tone: string]>} fields
 */
export function fill(root, fields) {
  for (const [name, value] of Object.entries(fields)) {
    const [text, tone] = typeof value === "string" ? [value, ""] : value;
    const element = find(root, `[data-field=${name}]`, HTMLElement);
    // Writing the same text again would drop the reader's selection.
    if (element.textContent !== text) element.textContent = text;
    element.dataset.tone = tone;
  }
}

/**
 * Gives a list a copy of a template for each item. Copies are reused, so that focus stays put.
 * @template T
 * @param {Element} list
 * @param {string} template its selector
 * @param {T[]} items
 * @param {(element: Element, item: T, index: number) => void} show
 */
export function repeat(list, template, items, show) {
  const model = find(find(document, template, HTMLTemplateElement).content, "*", Element);
  while (list.children.length > items.length) list.lastElementChild?.remove();
  items.forEach((item, index) => {
    const element = list.children[index] ?? list.appendChild(document.importNode(model, true));
    show(element, item, index);
  });
}
