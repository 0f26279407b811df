/**
 * Sends a form as JSON and reports in the status line that follows it.
 * @param {HTMLFormElement} form
 */
async function post(form) {
  const reply = await fetch(form.dataset.posts ?? '', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(Object.fromEntries(new FormData(form))),
  }).catch(() => Response.error());
  form.hidden = reply.ok;
  const status = /** @type {HTMLElement} */ (form.nextElementSibling);
  status.textContent = reply.ok ? (form.dataset.done ?? '') : 'That did not work. Please try again.';
}

for (const form of document.forms) {
  if (!form.dataset.posts) continue;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    post(form);
  });
}

for (const button of document.querySelectorAll('button')) {
  const dialog = document.getElementById(button.dataset.opens ?? '');
  if (dialog instanceof HTMLDialogElement) button.addEventListener('click', () => dialog.showModal());
}

document.getElementById('delete-orders')?.addEventListener('click', async () => {
  if (!confirm('Delete every order?')) return;
  await fetch('/api/orders', { method: 'DELETE' });
  location.reload();
});
