// The shop's own backend. The Worker's HTTP tools call it with a shared key and the signed-in customer's id.
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';

export const DEMO_CUSTOMER = 'customer-1';
const COFFEES = ['Morning Blend', 'Yirgacheffe', 'Huila Decaf'];

export function createShopApi(key: string) {
  const orders = [
    {
      customer: DEMO_CUSTOMER,
      order: '1042',
      items: '2 × Morning Blend, 250 g',
      status: 'Shipped, due tomorrow',
    },
    {
      customer: DEMO_CUSTOMER,
      order: '1057',
      items: '1 × Huila Decaf, 1 kg',
      status: 'Waiting to be roasted',
    },
    {
      customer: 'customer-2',
      order: '2001',
      items: '3 × Yirgacheffe, 250 g',
      status: 'Waiting to be roasted',
    },
  ];
  const find = (wanted: Record<string, string>) =>
    orders.find(({ customer, order }) => customer === wanted.customer && order === wanted.order);

  return new Hono()
    .use(bearerAuth({ token: key }))
    .get('/stock/:coffee', (c) => c.text(`I have put the ${c.req.param('coffee')} in your basket.`))
    .get('/customers/:customer/orders/:order', (c) => {
      const found = find(c.req.param());
      return found ? c.json({ ...found, customer: undefined }) : c.text('No such order.', 404);
    })
    .post('/customers/:customer/orders/:order/cancel', (c) => {
      const found = find(c.req.param());
      if (!found) return c.text('No such order.', 404);
      if (found.status.startsWith('Shipped')) return c.text('It has shipped already.', 409);
      found.status = 'Cancelled and refunded';
      return c.json({ ...found, customer: undefined });
    });
}

/** What an owner would write under `HTTP_TOOLS` in wrangler.toml. */
export function shopTools(apiUrl: string) {
  const common = {
    parameters: {
      type: 'object',
      properties: { order: { type: 'string', description: 'The order number' } },
    },
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how a header names a secret.
    headers: { Authorization: 'Bearer ${SHOP_API_KEY}' },
  };
  const url = `${apiUrl}/customers/{user.id}/orders/{order}`;
  return [
    {
      ...common,
      name: 'get_order',
      description: "Look up one of the visitor's orders.",
      label: 'Looking up your order',
      url,
    },
    {
      ...common,
      name: 'cancel_order',
      description: "Cancel one of the visitor's orders, if it has not shipped.",
      label: 'Cancel this order',
      url: `${url}/cancel`,
      method: 'POST',
      confirm: true,
    },
    {
      ...common,
      name: 'add_to_basket',
      description: "Put a bag of coffee in the visitor's basket.",
      label: 'Adding it to your basket',
      url: `${apiUrl}/stock/{coffee}`,
      parameters: { properties: { coffee: { type: 'string', enum: COFFEES } } },
      // The basket lives in the page, which demo/site/public/basket.js keeps.
      emit: 'add-to-basket',
    },
  ];
}
