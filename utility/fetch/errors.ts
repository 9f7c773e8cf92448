export * from '../httpFetchError.ts';
