"use strict";
const moments = [...document.querySelectorAll(".moment")];
const slider = document.querySelector(".chooser input");
const timeline = document.querySelector(".timeline");
const drawing = timeline.querySelector("svg");

function show(index) {
  moments.forEach((moment, position) => { moment.hidden = position !== index; });
  slider.value = index;
  const when = moments[index].querySelector(".when").textContent;
  slider.setAttribute("aria-valuetext", when);
  document.querySelector(".chooser output").textContent = when;
  drawing.querySelector(".cursor").setAttribute("x", moments[index].dataset.x - 1);
}

slider.addEventListener("input", () => show(Number(slider.value)));
drawing.addEventListener("click", (event) => {
  const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());
  const distances = moments.map((moment) => Math.abs(moment.dataset.x - x));
  show(distances.indexOf(Math.min(...distances)));
});
timeline.classList.add("live");
document.querySelector(".chooser").hidden = false;
show(moments.findIndex((moment) => !moment.hidden));
