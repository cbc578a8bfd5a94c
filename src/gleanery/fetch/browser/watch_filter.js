// Notes what the page shows. The function that it leaves behind removes the rows that a filter has
// hidden since, which would else be read like the rest.
() => {
  const shown = [...document.querySelectorAll("body *")].filter((element) => element.checkVisibility());
  const isRow = (element) => {
    const { localName, parentElement } = element;
    const isAlike = (other) => other.localName === localName && other.classList[0] === element.classList[0];
    return !element.querySelector("form") && [...parentElement.children].filter(isAlike).length > 2;
  };
  window.__gleaneryDropFiltered = () => {
    const isHidden = (element) => element.isConnected && getComputedStyle(element).display === "none";
    for (const row of shown.filter(isHidden).filter(isRow)) row.remove();
  };
}
