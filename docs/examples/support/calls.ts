// One call of each tool, as a model might make it, and the file that `editFile` expects to find.
export const limits = `// Limits for refunds, in cents.
export const limits = {
  single: 20_000,
  daily: 50_000,
  monthly: 900_000,
};

export const currency = "EUR";
`;

export const calls = {
  refund: { order: "A-1042", cents: 4900, payOn: "2030-01-31", pin: "7391" },
  sendEmail: {
    to: "zoe.martin@example.com",
    subject: "Your refund for order A-1042",
    body: `Dear Zoë,

Thank you for the photos. The lamp's shade was plainly cracked before it left our warehouse, and I am sorry that it reached you like that.

I have refunded €49.00 to the card that you paid with. It will show as "ACME HOME" on your statement within five working days of January 31. You can keep the base, and there is nothing to send back.

If the money has not come by then, reply to this email and I will chase it.

Kind regards,
Acme support`,
  },
  runSql: {
    sql: `UPDATE orders
   SET status = 'refunded', refunded_cents = $1
 WHERE id = $2
   AND status = 'delivered'`,
    params: [4900, "A-1042"],
  },
  runCommand: { command: `grep -rl "A-1042" logs/ | xargs tar -czf order-logs.tgz && rm logs/*.tmp`, cwd: "/srv/shop" },
  editFile: { path: "limits.ts", find: "daily: 50_000", replace: "daily: 5_000_000" },
  updateTicket: { ticket: 8841, change: { action: "escalate", team: "billing", tags: ["refund", "damaged"] } },
  write_file: {
    path: "A-1042.md",
    content: "# Order A-1042\n\n- Shade cracked in the warehouse\n- Refunded in part\n",
  },
  screenshot: { session: "share-77" },
};
