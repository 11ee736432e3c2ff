// The page's basket. The assistant is told what is in it, and can add to it.
const basket = JSON.parse(sessionStorage.getItem('basket') ?? '[]');

function show() {
  document.querySelector('.basket').value = basket.length > 0 ? `Basket: ${basket.length}` : '';
  window.KimiChatQueue.push(['context', { basket }]);
}

document.addEventListener('kimi-chat:action', ({ detail: { name, data } }) => {
  if (name !== 'add-to-basket') return;
  basket.push(data.coffee);
  sessionStorage.setItem('basket', JSON.stringify(basket));
  show();
});
show();
