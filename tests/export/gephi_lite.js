// Print, as JSON, what Gephi Lite's parsers make of a GEXF or GraphML file.
const fs = require("fs");
const Graph = require("graphology");

const path = process.argv[2];
const parser = require(path.endsWith(".gexf") ? "graphology-gexf" : "graphology-graphml");
const graph = parser.parse(Graph, fs.readFileSync(path, "utf8"));
console.log(JSON.stringify(graph.export()));
