export const styleNonce = document.querySelector<HTMLMetaElement>('meta[name="style-nonce"]')?.nonce ?? "";

/**
 * xterm and the dialogs' scroll lock make `<style>` elements, and xterm takes no nonce. This gives it to each
 * one that a script creates. Injected markup is not made that way, so it stays blocked.
 */
export function nonceCreatedStyles(): void {
  const create = document.createElement.bind(document);
  document.createElement = (tag: string, options?: ElementCreationOptions) => {
    const element = create(tag, options);
    if (element instanceof HTMLStyleElement) element.nonce = styleNonce;
    return element;
  };
}
