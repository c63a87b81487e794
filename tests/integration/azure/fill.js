// Usage: node fill.js ENDPOINT KEY LOGS. Copies LOGS to logs/ in the new container "cluster" of the
// account "acct", and prints a SAS that can read and list it.
const fs = require("node:fs");
const path = require("node:path");
const azure = require("@azure/storage-blob");

async function main(endpoint, key, logs) {
  const credential = new azure.StorageSharedKeyCredential("acct", key);
  const container = new azure.ContainerClient(`${endpoint}/cluster`, credential);
  await container.create();
  for (const name of fs.readdirSync(logs, { recursive: true })) {
    const file = path.join(logs, name);
    const blob = container.getBlockBlobClient(`logs/${name}`);
    // Data Lake Storage lists a directory as an empty blob with this mark.
    if (fs.statSync(file).isDirectory())
      await blob.upload("", 0, { metadata: { hdi_isfolder: "true" } });
    else await blob.uploadFile(file);
  }
  const permissions = azure.ContainerSASPermissions.parse("rl");
  const url = await container.generateSasUrl({
    permissions,
    expiresOn: new Date(Date.now() + 3600e3),
  });
  console.log(new URL(url).search);
}

main(...process.argv.slice(2));
