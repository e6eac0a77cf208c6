// A virtual vehicle of vda-5050-lib, which validates every order that it is sent.
const { AgvController, VirtualAgvAdapter } = require("vda-5050-lib");

const { port, manufacturer, serialNumber, position, timeLapse } = JSON.parse(process.argv[2]);
const transport = { brokerUrl: `mqtt://127.0.0.1:${port}`, heartbeat: 2, reconnectPeriod: 500 };

new AgvController(
  { manufacturer, serialNumber },
  { interfaceName: "uagv", vdaVersion: "2.0.0", transport },
  {
    agvAdapterType: VirtualAgvAdapter,
    publishStateInterval: 1000,
    publishVisualizationInterval: 50,
  },
  { initialPosition: position, vehicleSpeed: 1, tickRate: 40, timeLapse },
).start();
