import { at } from './root';
import { authorization, setToken } from './token';

/** A query or mutation, with the types that `scripts/generate.js` found for it. */
export interface Operation<Data, Variables> {
  name: string;
  text: string;
  types?: (variables: Variables) => Data;
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** The gateway's `extensions.code`, or `OFFLINE` when it did not answer. */
    readonly code = 'INTERNAL',
  ) {
    super(message);
  }
}

interface Reply<Data> {
  data?: Data;
  errors?: { message: string; extensions?: { code?: string } }[];
}

function errorOf(reply: Reply<unknown>) {
  const first = reply.errors?.[0];
  return first && new ApiError(first.message, first.extensions?.code);
}

/** A request to the gateway with the signed-in token. A refused token signs the user out. `invitation` takes its place. */
export async function send(url: string, init: RequestInit = {}, invitation?: string): Promise<Response> {
  const headers = { 'Content-Type': 'application/json', ...authorization(invitation) };
  const response = await fetch(url, { ...init, headers }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError('The server does not answer.', 'OFFLINE');
  });
  if (response.ok) return response;
  if (response.status === 401 && invitation)
    throw new ApiError('This invitation was used or has expired. Ask for a new one.');
  if (response.status === 401) setToken(null, 'That token or sign-in is wrong, expired or revoked.');
  const text = await response.text();
  const json = response.headers.get('Content-Type')?.includes('json');
  throw (json && errorOf(JSON.parse(text) as Reply<unknown>)) || new ApiError(text || response.statusText);
}

export async function request<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<Data> {
  const body = JSON.stringify({ query: operation.text, variables });
  const reply = (await (await send(at('/graphql'), { method: 'POST', body, signal })).json()) as Reply<Data>;
  const error = errorOf(reply);
  if (error) throw error;
  return reply.data!;
}
