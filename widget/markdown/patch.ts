import type { Tree } from './tree.ts';

/**
 * Makes the children of `parent`, which show `shown`, show `wanted`. Text grows by `appendData`,
 * which leaves a selection alone. A virtual DOM would assign to the text, and collapse the selection.
 */
export function patch(parent: Node, shown: Tree[], wanted: Tree[]): void {
  let node = parent.firstChild;
  for (const [position, tree] of wanted.entries()) {
    const next = node?.nextSibling ?? null;
    if (!node) parent.appendChild(create(tree));
    else if (!update(node, shown[position], tree)) node.replaceWith(create(tree));
    node = next;
  }
  while (node) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}

function update(node: ChildNode, shown: Tree | undefined, wanted: Tree): boolean {
  if (shown === wanted) return true;
  if (typeof shown === 'string' && typeof wanted === 'string') {
    if (!wanted.startsWith(shown)) return false;
    (node as Text).appendData(wanted.slice(shown.length));
    return true;
  }
  if (typeof shown !== 'object' || typeof wanted !== 'object' || shown.tag !== wanted.tag) return false;
  if (JSON.stringify(shown.attributes) !== JSON.stringify(wanted.attributes)) return false;
  // Colouring has split this code's one text into spans, which stay for as long as the text does.
  if (wanted.tag === 'code' && (node as Element).firstElementChild)
    return shown.children[0] === wanted.children[0];
  patch(node, shown.children, wanted.children);
  return true;
}

function create(tree: Tree): Node {
  if (typeof tree === 'string') return new Text(tree);
  const element = document.createElement(tree.tag);
  for (const [name, value] of Object.entries(tree.attributes)) element.setAttribute(name, value);
  for (const child of tree.children) element.append(create(child));
  return element;
}
