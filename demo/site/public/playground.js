const form = document.querySelector('.options');
const chat = document.querySelector('kimi-chat');
const tag = document.querySelector('.tag');
const copy = document.querySelector('.copy');
const { src } = document.querySelector('script[src$="/widget.js"]');

function preview() {
  // The browser writes the tag, so that quotes in a value are escaped.
  const script = Object.assign(document.createElement('script'), { src });
  for (const field of form.elements) {
    chat.setAttribute(`data-${field.name}`, field.value);
    if (field.value && field.selectedIndex !== 0) script.setAttribute(`data-${field.name}`, field.value);
  }
  tag.textContent = script.outerHTML.replaceAll('" data-', '"\n  data-').replace('></', ' async></');
  copy.textContent = 'Copy the tag';
}

form.addEventListener('input', preview);
copy.addEventListener('click', async () => {
  await navigator.clipboard.writeText(tag.textContent);
  copy.textContent = 'Copied';
});
chat.toggleAttribute('data-open', innerWidth > 1000);
preview();
