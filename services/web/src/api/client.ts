/** A query or mutation, with the types that `scripts/generate.js` found for it. */
export interface Operation<Data, Variables> {
  name: string;
  text: string;
  types?: (variables: Variables) => Data;
}
