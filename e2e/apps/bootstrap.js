import 'bootstrap';
import css from 'bootstrap/dist/css/bootstrap.min.css?inline';

document.head.append(Object.assign(document.createElement('style'), { textContent: css }));
