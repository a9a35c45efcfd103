/** The API as React hooks. Each adds the project of the address to the variables, so that no caller has to. */
import { keepPreviousData, QueryClient, queryOptions, useMutation, useQuery } from '@tanstack/react-query';
import { useProject } from '../app/address';
import { request, type Operation } from './client';

export const cache = new QueryClient({
  defaultOptions: {
    // A gateway on loopback answers whether or not the browser believes itself to be online.
    queries: { retry: false, staleTime: 30_000, refetchOnWindowFocus: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export function optionsFor<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: Variables,
  project: string | undefined,
) {
  return queryOptions({
    queryKey: [operation.name, project, variables],
    queryFn: ({ signal }) => request(operation, { project, ...variables }, signal),
  });
}

interface DataOptions<Data> {
  /** Go on showing the last answer until the next arrives. */
  keep?: boolean;
  /** Milliseconds until the query is repeated, or false. */
  poll?: (data: Data | undefined) => number | false;
}

/** Runs a query, unless `variables` is null. */
export function useData<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | null,
  { keep, poll }: DataOptions<NoInfer<Data>> = {},
) {
  return useQuery({
    ...optionsFor(operation, variables as Variables, useProject()),
    enabled: variables !== null,
    placeholderData: keep && variables !== null ? keepPreviousData : undefined,
    refetchInterval: (query) => poll?.(query.state.data) ?? false,
  });
}

/** A mutation. Whatever is on the screen is fetched again once it succeeds. */
export function useAction<Data, Variables>(operation: Operation<Data, Variables>) {
  const project = useProject();
  return useMutation({
    mutationFn: (variables: Variables) => request(operation, { project, ...variables }),
    onSuccess: () => cache.invalidateQueries(),
  });
}
