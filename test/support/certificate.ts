import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { scratchFolder } from './scratch';

/** A new self-signed certificate for `name`, which is written as OpenSSL wants it. */
export function makeCertificate(name = 'IP:127.0.0.1') {
  const folder = scratchFolder();
  const [keyFile, file] = [path.join(folder, 'key.pem'), path.join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test'.split(' ');
  execFileSync(
    'openssl',
    [...request, '-addext', `subjectAltName=${name}`, '-keyout', keyFile, '-out', file],
    {
      stdio: 'ignore',
    },
  );
  return { key: readFileSync(keyFile), cert: readFileSync(file), file };
}
