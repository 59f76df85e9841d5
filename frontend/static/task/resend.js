// Sends a form again that the server could not take. A refresh would only fetch the empty form.

setTimeout(() => document.forms[0]?.submit(), 3000);
