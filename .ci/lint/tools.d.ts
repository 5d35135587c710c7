// The packages that the scripts load from .ci/tools at run time, where the type checker does not look.
declare module "*";
