// Runs a retry chain with UiPath's own client: node chain.js PORT, with the password in PASSWORD.
'use strict';
const assert = require('node:assert/strict');
const { promisify } = require('node:util');
const Orchestrator = require('uipath-orchestrator');

const client = new Orchestrator({
  hostname: '127.0.0.1',
  port: Number(process.argv[2]),
  isSecure: false,
  tenancyName: 'default',
  usernameOrEmailAddress: 'node',
  password: process.env.PASSWORD,
});
client.switchOrganizationUnitId(4711);

/** @type {(name: string, ...args: unknown[]) => Promise<any>} */
const call = (name, ...args) => promisify(client.v2.odata[name])(...args);
const start = () => call('postStartTransaction', { transactionData: { Name: 'invoices' } });

async function main() {
  const queue = await promisify(client.post).call(client, '/odata/QueueDefinitions', {
    Name: 'Invoices', AcceptAutomaticallyRetry: true, MaxNumberOfRetries: 2, EnforceUniqueReference: true,
  });
  const content = { Vendor: 'Müller & Söhne', Zip: '00501', Amount: 12.5 };
  const itemData = { Name: 'Invoices', Priority: 'Normal', Reference: 'INV-1', SpecificContent: Orchestrator.odataHelper.annotateStrings(content) };
  const first = await call('postAddQueueItem', { itemData });
  await assert.rejects(call('postAddQueueItem', { itemData }), { statusCode: 409 });

  let ancestor = null;
  for (let retry = 0; retry <= 2; retry++) {
    const item = await start();
    assert.deepEqual([item.Key, item.RetryNumber, item.AncestorId, item.SpecificContent], [first.Key, retry, ancestor, content]);
    await call('postSetTransactionProgress', item.Id, { progress: `try ${retry}` });
    await call('postSetTransactionResult', item.Id, {
      transactionResult: { IsSuccessful: false, ProcessingException: { Type: 'ApplicationException', Reason: 'down', Details: 'stack' } },
    });
    ancestor = item.Id;
  }
  assert.equal(await start(), null);

  const failed = await call('getQueueItems', { $filter: `QueueDefinitionId eq ${queue.Id} and Status eq 'Failed'`, $top: 10 });
  assert.equal(failed['@odata.count'], 1);
  const { Id, RowVersion, Progress, ProcessingException } = failed.value[0];
  assert.deepEqual([Id, Progress, ProcessingException.Reason, ProcessingException.Details], [ancestor, 'try 2', 'down', 'stack']);
  assert.equal((await call('postSetQueueItemReviewStatus', { status: 'Retried', queueItems: [{ Id, RowVersion }] })).Success, true);

  const last = await start();
  await call('postSetTransactionResult', last.Id, { transactionResult: { IsSuccessful: true, Output: { Receipt: 'R-9' } } });
  assert.deepEqual((await call('getQueueItem', last.Id, {})).Output, { Receipt: 'R-9' });
  assert.equal((await call('getQueueDefinitions', { $filter: "Name eq 'invoices'" })).value[0].Id, queue.Id);
  assert.equal((await call('getAssets', { $filter: "Name eq 'Limit'" })).value[0].IntValue, 1500);
  assert.equal((await call('getRobotAsset', 'robot', 'Login', {})).CredentialPassword, 'erp-password');
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
