export { notifyError } from '../config/notifySettings.ts';
