// With faults planted the page lacks this element, which makes the script error.
/** @type {HTMLElement} */ (document.getElementById('hours')).textContent = 'Every day from 8 to 18.';
