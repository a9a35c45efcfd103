/** How privacy classes and semantic types are put before people. */
import { Shield, ShieldAlert, ShieldCheck, ShieldHalf } from 'lucide-react';
import type { PrivacyClass, PrivacyRulingFragment, SemanticType } from '../api/generated';
import { here } from '../app/address';
import { selecting } from '../ui/elements';

export const CLASSES = {
  NONE: { tone: '', text: 'Not personal', Icon: ShieldCheck },
  CANDIDATE: { tone: 'accent', text: 'Candidate', Icon: ShieldHalf },
  PRIVATE: { tone: 'warn', text: 'Private', Icon: Shield },
  SENSITIVE: { tone: 'bad', text: 'Sensitive', Icon: ShieldAlert },
} satisfies Record<PrivacyClass, unknown>;

export const SEMANTIC_TYPES: Record<SemanticType, string> = {
  PERSON_NAME: 'Person’s name',
  EMAIL: 'E-mail address',
  PHONE: 'Phone number',
  ADDRESS: 'Street address',
  BIRTH_DATE: 'Birth date',
  IP_ADDRESS: 'IP address',
  CARD: 'Card number',
  IBAN: 'IBAN',
  NATIONAL_ID: 'National id',
  POSTAL_CODE: 'Postal code',
  LATITUDE: 'Latitude',
  LONGITUDE: 'Longitude',
  COUNTRY: 'Country',
  REGION: 'Region',
};

export function ClassBadge({ privacy }: { privacy: PrivacyClass }) {
  const { tone, text, Icon } = CLASSES[privacy];
  return (
    <span className={`badge ${tone}`}>
      <Icon />
      {text}
    </span>
  );
}

export const verdict = ({ anonymous, class: privacy }: PrivacyRulingFragment) =>
  anonymous ? 'Made anonymous' : CLASSES[privacy].text;

/** Opens an element's panel at its Data tab. */
export const dataHref = (id: string) => here({ ...selecting(id), tab: 'data' });
