// Tells the chat who is signed in. The queue works whether or not widget.js has loaded.
window.KimiChatQueue ??= [];
window.KimiChatQueue.push([
  'identify',
  document.currentScript.dataset.signedIn === 'true' ? async () => (await fetch('/chat-token')).text() : null,
]);
