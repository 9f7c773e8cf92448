// A browser cannot find a package by its name, so the console serves the library's own build at this module's address.
export { default } from 'markdown-it/browser';
