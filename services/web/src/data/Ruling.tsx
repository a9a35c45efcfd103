import { useState } from 'react';
import {
  RulePrivacy,
  WithdrawPrivacyRuling,
  type PrivacyClass,
  type PrivacyRulingFragment,
  type SemanticType,
} from '../api/generated';
import { useAction } from '../api/hooks';
import { FormButton, RemoveButton, Select, TextArea } from '../ui/forms';
import { SEMANTIC_TYPES } from './classes';

const ANONYMOUS = 'ANONYMOUS';
const VERDICTS = [
  [ANONYMOUS, 'Made anonymous here', 'No class from upstream reaches this column or passes through it.'],
  ['NONE', 'Not personal', 'The classifier is wrong about it. A class from upstream still holds.'],
  ['CANDIDATE', 'Candidate', 'It identifies someone only together with other columns.'],
  ['PRIVATE', 'Private', 'Its stored values are deleted, and those of all that is derived from it.'],
  [
    'SENSITIVE',
    'Sensitive',
    'Enough for fraud. Its stored values are deleted, and those of all that is derived from it.',
  ],
] as const;

interface Props {
  id: string;
  name: string;
  privacy: PrivacyClass;
  derived: boolean;
  ruling: PrivacyRulingFragment | null;
}

function Fields({ privacy, derived, ruling }: Props) {
  const likely = derived ? ANONYMOUS : privacy === 'NONE' ? 'PRIVATE' : 'NONE';
  const [verdict, setVerdict] = useState<string>(ruling ? (ruling.anonymous ? ANONYMOUS : ruling.class) : likely);
  return (
    <>
      <Select
        label="The data is"
        name="verdict"
        value={verdict}
        onChange={(event) => setVerdict(event.target.value)}
        options={VERDICTS.map(([value, text]) => [value, text] as const)}
        hint={VERDICTS.find(([value]) => value === verdict)?.[2]}
      />
      {verdict !== ANONYMOUS && (
        <Select
          label="Semantic type"
          name="type"
          defaultValue={ruling?.semanticType ?? ''}
          options={[['', 'None'], ...Object.entries(SEMANTIC_TYPES)]}
        />
      )}
      <TextArea label="Why" name="note" rows={2} defaultValue={ruling?.note ?? ''} />
    </>
  );
}

export function RuleButton(props: Props) {
  const rule = useAction(RulePrivacy);
  return (
    <FormButton
      title={`Rule on ${props.name}`}
      text={props.ruling ? 'Change the ruling' : 'Overrule'}
      className="compact"
      submit="Save"
      onSubmit={({ text, optional }) =>
        rule.mutateAsync({
          id: props.id,
          anonymous: text('verdict') === ANONYMOUS,
          class: text('verdict') === ANONYMOUS ? null : (text('verdict') as PrivacyClass),
          semanticType: optional('type') as SemanticType | null,
          note: optional('note'),
        })
      }
    >
      <Fields {...props} />
    </FormButton>
  );
}

export function WithdrawButton({ ruling: { id, path } }: { ruling: PrivacyRulingFragment }) {
  const withdraw = useAction(WithdrawPrivacyRuling);
  return (
    <RemoveButton verb="Withdraw" what={`the ruling on ${path}`} onRemove={() => withdraw.mutateAsync({ id })}>
      The classifier and lineage decide its class again, and that of all that is derived from it.
    </RemoveButton>
  );
}
