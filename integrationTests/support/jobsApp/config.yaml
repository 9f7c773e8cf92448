graphqlSchema:
  files: schema.graphql
