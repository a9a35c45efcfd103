import { useQueries } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import { MemberPath, Members, type MembersQuery } from '../api/generated';
import { optionsFor, useData } from '../api/hooks';
import { change, useList, useParam, useProject } from '../app/address';
import { merge, within, type Answer, type Reply } from '../graph/answer';
import { BESIDE } from '../graph/group';

/** Whatever an object holds is listed as a row of its card, a page or task too. */
function listings(results: { data: MembersQuery | undefined }[]): Reply[] {
  return results.map(({ data }) => ({
    elements: (data?.element?.members ?? []).map((member) => ({ ...member, level: 'MEMBER' })),
    containers: [],
    edges: [],
  }));
}

/**
 * The replies as one answer. In a picture of objects it also holds the members of each card that the user opened,
 * and the path of the member that they last selected.
 */
export function useAnswer(replies: readonly Reply[]): Answer {
  const [project, opened, selected, traced] = [useProject(), useList('open'), useParam('select'), useParam('path')];
  const plain = useMemo(() => merge(replies), [replies]);
  const objects = useMemo(() => {
    const filled = new Set(plain.elements.flatMap(({ level, parentId }) => (level === 'MEMBER' ? [parentId] : [])));
    return new Set(
      plain.elements.flatMap(({ id, level, reach }) =>
        level === 'OBJECT' && !BESIDE.has(reach) && !filled.has(id) ? [id] : [],
      ),
    );
  }, [plain]);

  const queries = opened.filter((id) => objects.has(id)).map((id) => optionsFor(Members, { id }, project));
  const listed = useQueries({ queries, combine: listings });
  const path = useData(MemberPath, traced ? { id: traced } : null, { keep: true }).data;

  const answer = useMemo(() => {
    if (!path && listed.length === 0) return plain;
    const paths = path ? [within(path.lineage, objects), within(path.reverseLineage, objects)] : [];
    return merge([...replies, ...paths, ...listed]);
  }, [replies, plain, objects, path, listed]);

  const added = selected !== undefined && answer.items.get(selected)?.level === 'MEMBER' && !plain.items.has(selected);
  useEffect(() => {
    if (added) change({ path: selected }, { replace: true });
  }, [added, selected]);
  return answer;
}
