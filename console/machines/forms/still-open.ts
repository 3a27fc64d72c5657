import { useEffect, useRef } from "react";

/** A dialog can be cancelled while its first requests are under way, and must then erase nothing. */
export function useStillOpen(): () => boolean {
  const isOpen = useRef(true);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);
  return () => isOpen.current;
}
