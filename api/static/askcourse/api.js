const domNode = document.getElementById("reference");

// With no validatorUrl, Swagger UI sends the schema's address nowhere.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, deepLinking: true, validatorUrl: null });
