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

/**
 * Fills the table on the Orders page from the shop's API.
 * @param {HTMLTableElement} table
 */
async function listOrders(table) {
  const reply = await fetch('/api/orders');
  /** @type {{name: string, item: string}[]} */
  const orders = await reply.json();
  for (const order of orders) {
    const row = table.tBodies[0].insertRow();
    row.insertCell().textContent = order.name;
    row.insertCell().textContent = order.item;
  }
  table.hidden = orders.length === 0;
  document.getElementById('order-count')?.append(`Open orders: ${orders.length}`);
}

const ordersTable = document.getElementById('orders');
if (ordersTable instanceof HTMLTableElement) listOrders(ordersTable);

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
