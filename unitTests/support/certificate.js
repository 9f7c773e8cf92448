export { makeAuthority, makeCertificate, pemFile } from '../../benchmarks/certificate.ts';
