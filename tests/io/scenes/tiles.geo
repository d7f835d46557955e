["fileversion", "19.5", "pointcount", 5, "vertexcount", 9, "primitivecount", 3,
 "topology", ["pointref", ["indices", [0, 1, 2, 3, 1, 4, 2, 0, 4]]],
 "attributes", [
  "vertexattributes", [[["type", "numeric", "name", "uv"], ["values", ["size", 3, "storage", "fpreal32", "tuples",
   [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]]]]],
  "pointattributes", [[["type", "numeric", "name", "P"], ["values", ["size", 3, "storage", "fpreal32", "tuples",
   [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [2, 0, 0]]]]]]],
 "primitives", [
  [["type", "Polygon_run"], ["startvertex", 0, "nprimitives", 2, "nvertices_rle", [4, 1, 3, 1]]],
  [["type", "Poly"], ["vertex", [7, 8], "closed", false]]]]
